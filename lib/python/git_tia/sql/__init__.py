"""Follows the databases that Django and SQLAlchemy set up for tests, table by table."""
