"""One file for each kind of mistake. Each has `find(story)`, and `settle` if other sessions have a say."""
