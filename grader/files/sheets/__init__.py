"""The spreadsheet into which answers on paper are typed: a row for each student, a column for each part."""
