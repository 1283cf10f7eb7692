"""Pure: what is written for other programs and for people.

Text from users and pages stays text in each.
"""
