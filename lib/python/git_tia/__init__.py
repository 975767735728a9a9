"""The recorder of git tia. It observes a pytest run and decides nothing."""
