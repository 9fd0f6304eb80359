; What the rejected programs start from. Each marks the line that its error must name.
.input modulus, count
.input secret key
.output result
.modulus m
.residue x, y, table[4], mod=m
.integer number
.small flag, i
    setmod  m, modulus
    enter   x, key
    enter   y, 1
    mov     result, 0
