package expenses

limits := {"manager": 1000, "director": 10000}

default allow := false

allow if input.amount <= limits[input.approver.role]

deny contains "Nobody approves their own claim." if input.approver.id == input.claimant

deny contains "A claim above 50 needs a receipt." if {
	input.amount > 50
	not input.receipt
}

deny contains "The amount is above the approver's limit." if input.amount > limits[input.approver.role]
