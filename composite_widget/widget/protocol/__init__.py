"""How Python and the front end talk: requests, synced state, and their TypeScript types."""
