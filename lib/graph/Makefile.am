# Plans from the code alone, and pipelines.
