"""Links firmware as a user would, with start-up code and a linker script that are not saltpan's."""

import json
import subprocess

from support import SPECIMENS, ready

FOLDER = SPECIMENS / "image"
_ARM = "arm-none-eabi-gcc -mthumb -nostdlib -Timage.ld"
_CLANG = "clang -nostdlib -ffreestanding -fuse-ld=lld -Wl,-Timage.ld"
# For each target: the compiler, and where flash and RAM are.
BUILDS = {
    "avr": ("avr-gcc -mmcu=atmega2560", 0, 0),
    "avr-328p": ("avr-gcc -mmcu=atmega328p", 0, 0),
    "cortex-m0": (f"{_ARM} -mcpu=cortex-m0", 0x08000000, 0x20000000),
    "cortex-m0plus": (f"{_ARM} -mcpu=cortex-m0plus", 0x10000000, 0x20000000),
    "cortex-m3": (f"{_ARM} -mcpu=cortex-m3", 0, 0x10000000),
    "cortex-m4": (f"{_ARM} -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16", 0x1000, 0x20002260),
    "cortex-m23": (f"{_CLANG} --target=thumbv8m.base-none-eabi", 0, 0x20000000),
    "cortex-m33": (f"{_ARM} -mcpu=cortex-m33", 0x08000000, 0x20000000),
    "msp430": ("clang --target=msp430 -ffreestanding -c", 0x4000, 0x1100),
    "msp430x16": ("clang --target=msp430 -ffreestanding -c", 0x4400, 0x1C00),
    "riscv32": (
        "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -ffreestanding -nostdlib -Timage.ld",
        0x20000000,
        0x80000000,
    ),
}
CALL = 'fe25519_cswap = "exchange(out, a, b, *swap)"'


def write_script(folder, target, edit=None):
    _, flash, ram = BUILDS[target]
    text = (FOLDER / "image.ld").read_text().replace("FLASH", hex(flash)).replace("RAM", hex(ram))
    (folder / "image.ld").write_text(edit(text) if edit else text)


def link(folder, target, flags="", script=None):
    """Builds firmware.elf in the folder, and returns its path. `script` edits the linker's."""
    ready(target)
    compiler = BUILDS[target][0]
    write_script(folder, target, script)
    apart = compiler.endswith("-c")
    debugging = "-g" if "-gstabs" in flags else "-gdwarf-4"
    command = [*compiler.split(), "-Os", debugging, *flags.split(), FOLDER / "firmware.c"]
    subprocess.run([*command, "-o", "image.o" if apart else "firmware.elf"], cwd=folder, check=True)
    if apart:
        subprocess.run(
            ["ld.lld", "-Timage.ld", "image.o", "-ofirmware.elf"], cwd=folder, check=True
        )
    return folder / "firmware.elf"


def manifest(folder, target, top="", call=CALL, bottom=""):
    """Writes a manifest for the folder's firmware.elf, and returns its path."""
    path = folder / "mine.toml"
    path.write_text(
        f'headers = ["firmware.h"]\ninclude_dirs = [{json.dumps(str(FOLDER))}]\n{top}\n'
        f'[target.{target}]\nelf = "firmware.elf"\n{bottom}\n[ops]\n{call}\n'
    )
    return path


def line_of(mark):
    """The place in firmware.c that has this comment."""
    lines = (FOLDER / "firmware.c").read_text().splitlines()
    (number,) = (at for at, line in enumerate(lines, 1) if f"/* {mark} */" in line)
    return f"firmware.c:{number}"
