"""The app: a folder for each page, and the widgets that they share."""
