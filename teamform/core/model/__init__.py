"""The values that everything else works on. Importing them is cheap: none needs numpy."""
