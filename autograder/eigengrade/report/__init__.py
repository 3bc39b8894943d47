"""What people read: Gradescope results, spreadsheets and pages."""
