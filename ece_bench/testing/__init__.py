"""The contract that every adapter must meet, for `ece-bench check-adapter` and for pytest."""

from ece_bench.testing.contract import CheckResult, assert_contract, check_adapter

__all__ = ["CheckResult", "assert_contract", "check_adapter"]
