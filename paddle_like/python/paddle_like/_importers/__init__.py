"""Readers that walk another library's circuit and write our program."""
