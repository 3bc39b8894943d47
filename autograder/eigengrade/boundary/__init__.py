"""All that passes between the judge and the sandbox: a few messages, each with one plain value."""
