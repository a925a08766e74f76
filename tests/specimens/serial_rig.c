/*
 * serial_rig MCU ELF RAM_FILE: runs a whole AVR program in simavr, and prints what it sends on its
 * first UART. Each line of that which ends in a colon is answered with a line of standard input.
 * When there is none, or the program stops, RAM is saved, and the writes to GPIOR0 are reported.
 */
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdbool.h>
#include <stdio.h>

#define GPIOR0 0x3e
#define CYCLE_LIMIT 1000000000

static avr_irq_t *uart;
static bool prompted, answering, full, finished;
static unsigned long marks;
static avr_cycle_count_t first_mark, last_mark;

static void answer(void)
{
    while (answering && !full) {
        int c = getchar();
        finished = c == EOF;
        answering = !finished && c != '\n';
        if (!finished) {
            avr_raise_irq(uart + UART_IRQ_INPUT, (uint32_t)c);
        }
    }
}

static void on_uart(avr_irq_t *irq, uint32_t value, void *unused)
{
    (void)unused;
    if (irq != uart + UART_IRQ_OUTPUT) {
        full = irq == uart + UART_IRQ_OUT_XOFF;
    } else if (value != '\r') {
        putchar((int)value);
        answering |= prompted && value == '\n';
        prompted = value == ':';
    }
}

static void on_mark(avr_t *avr, avr_io_addr_t address, uint8_t value, void *unused)
{
    (void)address, (void)value, (void)unused;
    last_mark = avr->cycle;
    if (!marks++) {
        first_mark = avr->cycle;
    }
}

int main(int argc, char **argv)
{
    static elf_firmware_t firmware;
    avr_t *avr = argc == 4 ? avr_make_mcu_by_name(argv[1]) : NULL;
    if (!avr || elf_read_firmware(argv[2], &firmware)) {
        return 2;
    }
    firmware.frequency = 16000000;
    avr_init(avr);
    avr_load_firmware(avr, &firmware);

    /* No echo, and no sleeping in real time while the program polls. */
    uint32_t flags = 0;
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
    uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
    for (int i = UART_IRQ_OUTPUT; i <= UART_IRQ_OUT_XOFF; i++) {
        avr_irq_register_notify(uart + i, on_uart, NULL);
    }
    avr_register_io_write(avr, GPIOR0, on_mark, NULL);

    while (!finished) {
        int state = avr_run(avr);
        if (state == cpu_Crashed || avr->cycle > CYCLE_LIMIT) {
            return 1;
        }
        answer();
        finished |= state == cpu_Done;
    }
    printf("%lu marks in %llu cycles\n", marks, (unsigned long long)(last_mark - first_mark));
    FILE *ram = fopen(argv[3], "wb");
    return !ram || !fwrite(avr->data, avr->ramend + 1u, 1, ram) || fclose(ram);
}
