"""Tables: spreadsheets as rows of text, and what each kind of table holds."""
