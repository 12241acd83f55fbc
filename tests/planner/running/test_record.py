import pickle

import geopandas as gpd
import shapely

from tensity.planner import ask


def test_the_record_is_shared_by_a_results_columns_and_pickles_as_plain_data():
    tracts = gpd.GeoDataFrame({"pop": [3]}, geometry=[shapely.box(0, 0, 1, 1)], crs=28992)
    result = ask("pop", tracts, declare={"pop": "extensive"})
    record = result.attrs["tensity"]
    assert result["pop"].attrs["tensity"] is record
    loaded = pickle.loads(pickle.dumps(record))
    assert type(loaded) is dict and loaded == record
