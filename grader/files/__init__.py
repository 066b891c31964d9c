"""What people bring and take away: rosters, gradebooks, papers, answer sheets and exports."""
