"""Which line of the user's source each instruction comes from. Read only when someone asks."""
