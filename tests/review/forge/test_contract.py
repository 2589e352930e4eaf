from support import forge_contract


class TestReading(forge_contract.Reading):
    pass


class TestPublishing(forge_contract.Publishing):
    pass
