/* Entered with interrupts off: from the BIOS, in main RAM, or else from reset, in flash. */
    .section .text.start, "ax"
    .globl _start
_start:
    .option push
    .option norelax
    auipc   t0, 0
    lui     t1, %hi(_start)
    addi    t1, t1, %lo(_start)
    beq     t0, t1, in_ram
    lla     t2, soc_workspace
    lw      t3, -4(t2)          /* soc_data_length */
    add     t2, t2, t3
1:  lw      t3, (t0)
    sw      t3, (t1)
    addi    t0, t0, 4
    addi    t1, t1, 4
    bltu    t0, t2, 1b
    lui     t1, %hi(in_ram)
    jr      %lo(in_ram)(t1)
    .option pop

in_ram:
    la      sp, stack_top
    la      t0, trap
    csrw    mtvec, t0
    /* A reset leaves the stack as it was, and the BIOS adds whatever the UART then receives. */
    la      t0, stack_bottom
    mv      t1, sp
    jal     zero_words
    la      t0, zeroed_start
    la      t1, zeroed_end
    jal     zero_words
    j       soc_start

/* From t0 up to t1. */
1:  sw      zero, (t0)
    addi    t0, t0, 4
zero_words:
    bltu    t0, t1, 1b
    ret

    .balign 4
trap:
    la      sp, stack_top
    csrr    a0, mcause
    csrr    a1, mepc
    j       soc_trap

    .globl soc_leave_stray
soc_leave_stray:
    la      sp, stack_top
    j       soc_report_stray
