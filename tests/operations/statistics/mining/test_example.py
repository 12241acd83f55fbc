import runpy
from pathlib import Path

import numpy as np
from scipy.stats import pearsonr
from sklearn.linear_model import LinearRegression

from toys import close


def test_the_worked_example(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["map_mining.py", str(picture := tmp_path / "mining.png")])
    ran = runpy.run_path(str(Path(__file__).parents[4] / "examples" / "map_mining.py"))
    counties, poverty = ran["counties"], ran["counties"]["poverty"]
    assert ran["by_county"]["answer"][0] == close(pearsonr(poverty, counties["degrees"]).statistic)
    assert ran["by_cell"]["answer_p_independent"][0] < 1e-50 and ran["by_cell"]["answer_p"][0] > 1e-6
    x = counties[["degrees", "elderly"]]
    assert ran["fit"]["answer"][0] == close(LinearRegression().fit(x, poverty).score(x, poverty))
    assert ran["refit"]["answer"][0] > ran["fit"]["answer"][0]
    statewide = [np.average(rate, weights=counties["people"]) for rate in (ran["zones"]["answer"], poverty)]
    assert ran["zones"]["answer"].nunique() == 4 and statewide[0] == close(statewide[1])
    assert picture.read_bytes().startswith(b"\x89PNG")
