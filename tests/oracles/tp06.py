"""The epicardial cell of ten Tusscher and Panfilov (2006), written plainly. A state is floats, or arrays of them."""

import math
from types import SimpleNamespace

import numpy as np

SCALARS = SimpleNamespace(exp=math.exp, log=math.log, where=lambda test, yes, no: yes if test else no)
GATES = {"m": 0.00172, "h": 0.7444, "j": 0.7045, "xr1": 0.00621, "xr2": 0.4712, "xs": 0.0095, "d": 3.373e-5}
GATES |= {"f": 0.7888, "f2": 0.9755, "s": 0.999998, "r": 2.42e-8, "fcass": 0.9953}
OTHERS = {"v": -85.23, "ryr": 0.9073, "cai": 0.000126, "casr": 3.64, "cass": 0.00036, "nai": 8.604, "ki": 136.89}
HEALTHY = (1, 1, 1, 1)  # factors on gNa, gCaL, gKr and gKs
BORDER_ZONE = (0.38, 0.31, 0.3, 0.2)
FARADAY = 96485.3415
RTF = 8314.472 * 310 / FARADAY


def kinetics(v, cass, lib):
    """Each gate's steady state, and its time constant in ms."""
    exp = lib.exp

    def s(x):
        return 1 / (1 + exp(x))

    available = s((v + 71.55) / 7.43) ** 2
    h_rest = 0.057 * exp(-(v + 80) / 6.8) + 2.7 * exp(0.079 * v) + 310000 * exp(0.3485 * v)
    j_rest = (-25428 * exp(0.2444 * v) - 6.948e-6 * exp(-0.04391 * v)) * (v + 37.78) * s(0.311 * (v + 79.23))
    j_rest = j_rest + 0.02424 * exp(-0.01052 * v) * s(-0.1378 * (v + 40.14))
    q = 1 / (1 + (cass / 0.05) ** 2)
    plateau, recovery = (v + 27) ** 2, s((v + 30) / 10)
    return {
        "m": (s((-56.86 - v) / 9.03) ** 2, 0.1 * s((-60 - v) / 5) * (s((v + 35) / 5) + s((v - 50) / 200))),
        "h": (available, 1 / lib.where(v < -40, h_rest, 0.77 / 0.13 * s(-(v + 10.66) / 11.1))),
        "j": (available, 1 / lib.where(v < -40, j_rest, 0.6 * exp(0.057 * v) * s(-0.1 * (v + 32)))),
        "xr1": (s((-26 - v) / 7), 2700 * s((-45 - v) / 10) * s((v + 30) / 11.5)),
        "xr2": (s((v + 88) / 24), 3.36 * s((-60 - v) / 20) * s((v - 60) / 20)),
        "xs": (s((-5 - v) / 14), 1400 * s((5 - v) / 6) ** 0.5 * s((v - 35) / 15) + 80),
        "d": (s((-8 - v) / 7.5), (1.4 * s((-35 - v) / 13) + 0.25) * 1.4 * s((v + 5) / 5) + s((50 - v) / 20)),
        "f": (s((v + 20) / 7), 1102.5 * exp(-plateau / 225) + 200 * s((13 - v) / 10) + 180 * recovery + 20),
        "f2": (0.67 * s((v + 35) / 7) + 0.33, 562 * exp(-plateau / 240) + 31 * s((25 - v) / 10) + 80 * recovery),
        "s": (s((v + 20) / 5), 85 * exp(-((v + 45) ** 2) / 320) + 5 * s((v - 20) / 5) + 3),
        "r": (s((20 - v) / 6), 9.5 * exp(-((v + 40) ** 2) / 1800) + 0.8),
        "fcass": (0.6 * q + 0.4, 80 * q + 2),
    }


def rates(state, stimulus, scale, lib):
    """The derivatives of all but the gates."""
    y, exp, log = SimpleNamespace(**state), lib.exp, lib.log
    v = y.v
    u = v - RTF * log(5.4 / y.ki)
    opening = 0.1 / (1 + exp(0.06 * (u - 200)))
    closing = (3 * exp(0.0002 * (u + 100)) + exp(0.1 * (u - 10))) / (1 + exp(-0.5 * u))
    g_k = 5.405 * opening / (opening + closing) + 0.153 * scale[2] * y.xr1 * y.xr2 + 0.294 * y.r * y.s
    i_k = (g_k + 0.0146 / (1 + exp((25 - v) / 5.98))) * u
    i_k = i_k + 0.392 * scale[3] * y.xs**2 * (v - RTF * log(9.6 / (y.ki + 0.03 * y.nai)))
    i_na = (14.838 * scale[0] * y.m * y.m**2 * y.h * y.j + 0.00029) * (v - RTF * log(140 / y.nai))
    z = 2 * (v - 15) / RTF
    i_cal = 3.98e-5 * scale[1] * y.d * y.f * y.f2 * y.fcass * 2 * FARADAY
    i_cal = i_cal * z * (0.25 * y.cass * exp(z) - 2) / (exp(z) - 1)
    i_ca = 0.000592 * (v - RTF / 2 * log(2 / y.cai)) + 0.1238 * y.cai / (y.cai + 0.0005)
    i_nak = 2.724 * 5.4 / 6.4 * y.nai / (y.nai + 40) / (1 + 0.1245 * exp(-0.1 * v / RTF) + 0.0353 * exp(-v / RTF))
    inward = exp(-0.65 * v / RTF)
    i_naca = 1000 * (2 * exp(0.35 * v / RTF) * y.nai * y.nai**2 - 2.5 * inward * 140**3 * y.cai)
    i_naca = i_naca / ((87.5**3 + 140**3) * 3.38 * (1 + 0.1 * inward))

    load = 2.5 - 1.5 / (1 + (1.5 / y.casr) ** 2)
    trigger = 0.15 / load * y.cass**2
    release = 0.102 * y.ryr * trigger / (0.06 + trigger) * (y.casr - y.cass)
    uptake = 0.006375 / (1 + (0.00025 / y.cai) ** 2) - 0.00036 * (y.casr - y.cai)
    transfer = 0.0038 * (y.cass - y.cai)
    cytoplasm, reticulum, subspace, charge = 0.016404, 0.001094, 0.00005468, 0.185 / FARADAY
    into_cytoplasm = transfer - (uptake * reticulum + (i_ca / 2 - i_naca) * charge) / cytoplasm
    into_subspace = (release * reticulum - transfer * cytoplasm - i_cal * charge / 2) / subspace
    return {
        "v": stimulus - (i_na + i_k + i_cal + i_ca + i_nak + i_naca),
        "ryr": 0.005 * (1 - y.ryr) - 0.045 * load * y.cass * y.ryr,
        "cai": into_cytoplasm / (1 + 0.0002 / (y.cai + 0.001) ** 2),
        "casr": (uptake - release) / (1 + 3 / (y.casr + 0.3) ** 2),
        "cass": into_subspace / (1 + 0.0001 / (y.cass + 0.00025) ** 2),
        "nai": -(i_na + 3 * i_nak + 3 * i_naca) * charge / cytoplasm,
        "ki": (stimulus + 2 * i_nak - i_k) * charge / cytoplasm,
    }


def step(state, stimulus, dt, scale=HEALTHY, method="rl", lib=np):
    after = {}
    for name, (steady, tau) in kinetics(state["v"], state["cass"], lib).items():
        is_exact = method in ("rl", "grl1") or (method, name) == ("lrl", "m")
        after[name] = steady + (state[name] - steady) * (lib.exp(-dt / tau) if is_exact else 1 - dt / tau)
    for name, rate in rates(state, stimulus, scale, lib).items():
        span = dt
        if method == "grl1":
            nudge = 1e-5 * state[name]
            slope = (rates(state | {name: state[name] + nudge}, stimulus, scale, lib)[name] - rate) / nudge
            span = math.expm1(slope * dt) / slope if slope else dt
        after[name] = state[name] + span * rate
    return after
