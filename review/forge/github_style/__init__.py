"""What GitHub and Gitea have in common, since Gitea copies GitHub's URLs, REST API and Actions."""
