file: given-in-a-file
