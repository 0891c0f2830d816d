"""What the cost model's page shows of the model itself."""

from ascendc_skills.npu.cost.figures import UNPUBLISHED


def unpublished_constants() -> str:
    assert all(guess.value > 0 for guess in UNPUBLISHED.values()), "halving and doubling 0 would test nothing"
    return "\n".join(
        f"{name:<16}{value:>4}  {'fitted' if fitted else 'assumed':<9}{meaning}"
        for name, (value, meaning, fitted) in UNPUBLISHED.items()
    )
