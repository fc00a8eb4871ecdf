"""What a server and its clients must agree on: replies, languages and limits."""
