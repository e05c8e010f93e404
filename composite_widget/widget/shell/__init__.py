"""The frame around the panes: which screen is in view, saving, and keeping unsaved drafts."""
