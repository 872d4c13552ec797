"""The paths through the other packages: fetch and save, load and judge, plan and write."""
