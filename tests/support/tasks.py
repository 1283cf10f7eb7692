"""Sentences for the back office that several tests and the benchmarks learn."""

CHANGE = "Change the credit limit of Larch Homes to $7,500"
DELETE = "Delete the customer Birch Legal"
CREATE = 'Create an invoice "B-7" for Elm Bakery for $1,250.50, due 3 March 2031'
ASK = "What is the phone number of Maple Dairy?"
COUNT = "How many customers are in the South region?"
TOGGLE = "Stop sending the newsletter to Dune Travel"
SECRET = 'Add a user "kim" with the password "Plum-Kite-77"'
