/* The BIOS jumps here with interrupts off. Code and data already stand at their addresses. */
    .section .text.start, "ax"
    .globl _start
_start:
    la      sp, stack_top
    la      t0, trap
    csrw    mtvec, t0
    la      t0, zeroed_start
    la      t1, zeroed_end
1:  bgeu    t0, t1, 2f
    sw      zero, (t0)
    addi    t0, t0, 4
    j       1b
2:  j       firmware_main

    .balign 4
trap:
    la      sp, stack_top
    csrr    a0, mcause
    csrr    a1, mepc
    j       firmware_trap
