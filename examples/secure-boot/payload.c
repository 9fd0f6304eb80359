/* The signed program. It runs at any address, and starts at its first byte. */
int payload(void (*print)(const char *text));

int payload(void (*print)(const char *text)) {
    print("Hello from the signed payload\n");
    return 0;
}
