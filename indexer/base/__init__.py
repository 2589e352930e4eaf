"""What every layer needs: errors, folders, progress events and the config loader."""
