"""The method `context`: what each cell should be, given the rest of its row."""
