"""What `saltpan bench --impl` measured of other libraries. See docs/reference/peers.md."""

from typing import NamedTuple


class PublishedCount(NamedTuple):
    """A peer's published cycles, and those of the same code in our simulator, without the call."""

    code: str
    routine: str
    published: int
    source: str
    simulated: int


class Peer(NamedTuple):
    name: str
    operation: str
    target: str
    cycles: int
    flash_bytes: int | None = None
    stack_bytes: int | None = None
    # The profile of saltpan that it is compared with.
    profile: str = "fast"


PEERS = (
    Peer("muNaCl", "x25519", "avr", 14_124_819, 9_902, 688, "small"),
    Peer("Monocypher", "x25519", "avr", 76_272_892, 37_966, 840),
    Peer("x25519-cm0", "x25519", "cortex-m0", 3_241_774, 8_872, 640),
    Peer("muNaCl", "x25519", "cortex-m0", 3_655_107, 8_726, 668),
    Peer("Monocypher", "x25519", "cortex-m0", 17_008_439, 12_456, 1_568),
    Peer("x25519-cm0", "x25519", "cortex-m0plus", 3_230_670, 8_872, 640),
    Peer("Monocypher", "x25519", "msp430", 60_774_008, 36_682, 1_390),
    Peer("Monocypher", "x25519", "msp430x16", 53_203_870, 36_682, 1_390),
    Peer("Monocypher", "x25519", "msp430x32", 53_203_870, 36_682, 1_390),
    Peer("Monocypher", "ed25519_sign_prepared", "avr", 31_957_125, 50_440, 1_129),
    Peer("Monocypher", "ed25519_sign_prepared", "cortex-m0", 7_051_568, 22_460, 1_800),
    Peer("Monocypher", "ed25519_sign_prepared", "msp430", 25_201_266, 48_790, 1_686),
    Peer("Monocypher", "ed25519_verify", "avr", 109_450_776, 55_052, 1_769),
    Peer("Monocypher", "ed25519_verify", "cortex-m0", 24_478_995, 22_728, 2_688),
    Peer("Monocypher", "ed25519_verify", "msp430", 87_583_590, 48_658, 2_314),
    Peer("Monocypher", "sha512", "avr", 2_274_228, 10_126, 440),
    Peer("Monocypher", "sha512", "cortex-m0", 247_208, 4_168, 508),
    Peer("Monocypher", "sha512", "msp430", 1_141_930, 8_726, 440),
    Peer("Monocypher", "sha512", "msp430x16", 1_076_075, 8_726, 440),
    Peer("lwc-finalists", "sha256", "avr", 395_073, 39_280, 176),
    Peer("BearSSL", "sha256", "msp430", 579_804, 6_842, 488),
    Peer("Monocypher", "chacha20_xor", "avr", 725_893, 4_379, 345),
    Peer("Monocypher", "chacha20_xor", "msp430", 313_915, 4_219, 306),
    Peer("BearSSL", "sha256", "cortex-m0", 136_433, 2_198, 488),
    Peer("wolfSSL", "sha256", "cortex-m4", 55_076, 5_030, 260),
    Peer("BearSSL", "sha256", "riscv32", 79_513, 2_418, 448),
    Peer("wolfSSL", "chacha20_xor", "cortex-m0", 59_074, 1_960, 244),
    Peer("wolfSSL", "chacha20_xor", "cortex-m4", 22_034, 1_456, 120),
    Peer("riscvcrypto", "chacha20_xor", "riscv32", 27_331, 12_904, 44),
    Peer("wolfSSL", "x25519", "riscv32", 2_421_024, 8_694, 688),
    Peer("wolfSSL", "ed25519_sign_prepared", "riscv32", 951_028, 71_844, 1_456),
    Peer("wolfSSL", "ed25519_verify", "riscv32", 2_733_200, 68_066, 3_280),
    Peer("wolfSSL", "p256_ecdh", "riscv32", 4_214_015, 18_780, 8_784),
    Peer("Monocypher", "sha512", "riscv32", 142_010, 3_546, 432),
    Peer("Monocypher", "poly1305", "riscv32", 14_060, 1_532, 192),
    Peer("X25519-Cortex-M4", "x25519", "cortex-m4", 554_561, 1_892, 416),
    Peer("wolfSSL", "x25519", "cortex-m4", 676_211, 13_388, 272),
    Peer("wolfSSL", "ed25519_sign_prepared", "cortex-m4", 318_205, 79_431, 1_124),
    Peer("wolfSSL", "ed25519_verify", "cortex-m4", 724_735, 81_527, 2_752),
    Peer("P256-Cortex-M4", "p256_ecdh", "cortex-m4", 925_514, 5_686, 1_508),
    Peer("P256-Cortex-M4", "p256_public", "cortex-m4", 337_899, 6_604, 556),
    Peer("P256-Cortex-M4", "p256_sign", "cortex-m4", 384_054, 7_244, 708),
    Peer("P256-Cortex-M4", "p256_verify", "cortex-m4", 940_499, 6_558, 1_952),
    Peer("micro-ecc", "p256_sign", "avr", 41_315_405, 27_070, 810),
    Peer("micro-ecc", "p256_verify", "avr", 45_367_268, 25_684, 752),
    Peer("micro-ecc", "p256_sign", "cortex-m0", 15_493_738, 6_396, 980),
    Peer("micro-ecc", "p256_verify", "cortex-m0", 17_643_906, 5_474, 860),
    Peer("wolfSSL", "p256_public", "riscv32", 1_841_468, 30_062, 1_408),
    Peer("wolfSSL", "p256_sign", "riscv32", 2_757_963, 37_998, 1_984),
    Peer("wolfSSL", "p256_verify", "riscv32", 4_674_548, 45_006, 9_792),
    Peer("p256-m", "p256_verify", "cortex-m0", 102_472_836, 2_426, 744, "tiny"),
    Peer("liblithium", "x25519", "avr", 89_222_388, 1_932, 363, "tiny"),
    Peer("liblithium", "x25519", "cortex-m0", 26_490_523, 1_244, 512, "tiny"),
    Peer("compact25519", "ed25519_verify", "cortex-m0", 223_032_338, 4_674, 1_264, "tiny"),
    Peer("pqm4", "sha512", "cortex-m4", 79_100, 4_914, 684),
    Peer("wolfSSL", "sha512", "cortex-m4", 125_641, 14_418, 268),
    Peer("wolfSSL", "poly1305", "cortex-m4", 5_793, 856, 88),
    Peer("cifra", "salsa20_xor", "cortex-m4", 25_234, 1_177, 216),
    Peer("wolfSSL", "x25519", "cortex-m3", 2_133_189, 18_104, 300),
    Peer("wolfSSL", "ed25519_sign_prepared", "cortex-m3", 732_146, 84_151, 1_132),
    Peer("wolfSSL", "ed25519_verify", "cortex-m3", 2_411_214, 86_247, 2_748),
    Peer("pqm4", "sha512", "cortex-m3", 103_775, 4_914, 684),
    Peer("wolfSSL", "poly1305", "cortex-m3", 15_458, 1_000, 88),
    Peer("cifra", "salsa20_xor", "cortex-m3", 25_123, 1_173, 224),
    Peer("muNaCl", "mul256", "avr", 5_126),
    Peer("muNaCl", "sqr256", "avr", 3_444),
    Peer("muNaCl", "fe25519_mul", "avr", 5_641),
    Peer("muNaCl", "fe25519_sqr", "avr", 3_959),
    Peer("muNaCl", "mul256", "cortex-m0", 1_288),
    Peer("muNaCl", "sqr256", "cortex-m0", 851),
    Peer("x25519-cm0", "fe25519_mul", "cortex-m0", 1_469),
    Peer("x25519-cm0", "fe25519_sqr", "cortex-m0", 1_002),
    Peer("x25519-cm0", "fe25519_gcd", "cortex-m0", 55_170),
)


def x25519_cycles(name: str, target: str) -> int:
    wanted = (name, "x25519", target)
    return next(peer.cycles for peer in PEERS if (peer.name, peer.operation, peer.target) == wanted)


_CM0, _AVR, _M0 = "x25519-cm0, Cortex-M0+", "muNaCl, AVR", "muNaCl, Cortex-M0"
MUNACL_ON_M0 = PublishedCount(
    _M0, "X25519", 3_589_850, "hardware", x25519_cycles("muNaCl", "cortex-m0")
)
PUBLISHED_COUNTS = (
    PublishedCount(
        _CM0, "X25519", 3_229_950, "hardware", x25519_cycles("x25519-cm0", "cortex-m0plus")
    ),
    PublishedCount(_CM0, "product", 1_464, "the manual", 1_464),
    PublishedCount(_CM0, "square", 997, "the manual", 997),
    PublishedCount(_CM0, "inversion", 54_793, "the manual", 54_725),
    PublishedCount(_AVR, "X25519, small", 14_146_844, "hardware", 14_114_095),
    PublishedCount(_AVR, "128-bit product", 1_369, "Atmel's simulator", 1_369),
    PublishedCount(_AVR, "128-bit square", 872, "Atmel's simulator", 872),
    PublishedCount(_AVR, "256-bit product, small", 5_064, "Atmel's simulator", 5_039),
    PublishedCount(_AVR, "256-bit square, fast", 3_324, "Atmel's simulator", 3_324),
    PublishedCount(_AVR, "product with 121666", 695, "Atmel's simulator", 809),
    PublishedCount(_AVR, "reduction", 780, "Atmel's simulator", 439),
    PublishedCount(_AVR, "addition", 592, "Atmel's simulator", 408),
    MUNACL_ON_M0,
    PublishedCount(_M0, "256-bit product", 1_294, "hardware", 1_284),
    PublishedCount(_M0, "256-bit square", 857, "hardware", 847),
    PublishedCount(_M0, "reduction", 175, "hardware", 177),
    PublishedCount(_M0, "product with 121666", 184, "hardware", 186),
)

# muNaCl's X25519 on the Cortex-M0: its assembly, and its C under the slowest compiler.
MUNACL_ASSEMBLY_CYCLES = 3_232_313
MUNACL_C_CYCLES_WITH_GCC = 834_236
