"""What staff decide. Results can always be worked out again and these cannot, so they are kept apart."""
