"""OpenDocument text, spreadsheets and presentations, as LibreOffice shows them.

`package` opens the file, `content` reads the paragraphs, lists and tables that all three have, and `numbering` counts.
"""
