"""Records the arguments of real calls, and replays them. PYTEST_DONT_REWRITE"""
