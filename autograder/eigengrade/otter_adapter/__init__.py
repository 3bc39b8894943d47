"""All that we use of Otter beyond its documented interface. tests/test_otter_contract.py holds it to the real one."""

VERSION = "7.0.0"
REQUIREMENT = f"otter-grader=={VERSION}"
