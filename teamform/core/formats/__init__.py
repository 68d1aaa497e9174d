"""Reading and writing the files of missions and plans."""
