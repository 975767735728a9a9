- id: tia-pre-push
  name: git tia (affected tests)
  description: Run the tests that lack a pass at the pushed commit.
  entry: git tia hook pre-push
  language: system
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
- id: tia-post-commit
  name: git tia (refresh the map)
  description: Carry the test map forward to the new commit.
  entry: git tia hook post-commit
  language: system
  stages: [post-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
