"""`eigengrade review`: marking a grading folder in the browser."""
