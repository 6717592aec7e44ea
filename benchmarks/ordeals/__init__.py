"""Kills, full disks, crowds and flipped bits. Each raises if anything is lost. The tests run short ones."""
