module answerd

go 1.24
