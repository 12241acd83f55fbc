"""Whether two chains are one computation: the named laws, a prover, and a checker that replays its proofs."""
