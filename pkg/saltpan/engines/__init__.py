"""Ways to run a build. An engine knows mailboxes and images, not operations. Internal."""
