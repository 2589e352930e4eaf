"""The nine screens of the app. Each is loaded when it is first shown."""
