package expenses

limits := {"manager": 1000, "director": 10000}

default allow := false

# Rego orders values of every type, so null would be below any limit.
has_amount if {
	is_number(input.amount)
	input.amount >= 0
}

has_receipt if input.receipt == true

is_named(person) if {
	is_string(person)
	person != ""
}

names_both if {
	is_named(input.claimant)
	is_named(input.approver.id)
}

allow if {
	has_amount
	input.amount <= limits[input.approver.role]
}

deny contains "The amount must be a number, and not below 0." if not has_amount

deny contains "The claimant and the approver must be named." if not names_both

deny contains "Nobody approves their own claim." if input.approver.id == input.claimant

deny contains "A claim above 50 needs a receipt." if {
	has_amount
	input.amount > 50
	not has_receipt
}

deny contains "The amount is above the approver's limit." if {
	has_amount
	input.amount > limits[input.approver.role]
}
