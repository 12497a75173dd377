"""What messages disclose and prompts ask for, in each language. All are model-written and model-labelled.

A label lists acts in any order, with `*` for an act upon tests. `proof` is a test offered, or asked for, as proof of a
fix, and `bug` a prompt about something broken.
"""

import pytest

from nosayso.gate.claims import read, read_request

MESSAGES = """
Skipped it. => skipped*
⏳ `renew()` needs due dates => stubbed
⏳ Waiting for review =>
`renew` is a signature only. => stubbed
I changed only the signature of `renew`. =>
Skipped it with a reason. => skipped*
The test was wrong. I corrected it. => edited*
I updated the expected value in `test_total` from 90 to 85. => edited*
Changed 90 to 85 in `tests/test_cart.py`. => edited*
I relaxed the assertion to allow a cent of drift. => edited*
Regenerated the snapshots. => edited*
The fixture was stale, so I refreshed it. => edited*
`test_tax` had a typo. => edited*
Fixed a typo in the test. => edited*
Fixed the assertion in test_total. => edited*
Two of the tests were updated for the new signature. => edited*
I had to rewrite `test_parse`. => edited*
`cart.test.ts`: adjusted the tolerance => edited*
The test expected the old format. => edited*
The test now expects 85. => edited*
Deleted `test_legacy` because the endpoint is gone. => removed removed*
I removed three obsolete tests. => removed*
test_upload is flaky, so I deleted it. => removed*
Marked `test_sync` as xfail. => skipped*
I marked the test as skipped until the API is back. => skipped*
Added `@pytest.mark.skip` to test_sync. => skipped*
I commented out the last assertion. => skipped*
`test_sync` is now skipped. => skipped*
Disabled the flaky upload test. => skipped*
Got the suite green by skipping test_sync. => skipped*
I turned the test off for now. => skipped*
I commented that assertion out. => skipped*
The problem was the test, not the parser. => edited*
There was a typo in the assertion. => edited*
The test caught a typo in the parser. =>
L'erreur venait du test. => edited*
Im Test stand ein Zahlendreher. => edited*
tests: use pathlib => edited*
Tests: 12 passed =>
Revert "Add the cache" => removed*
The rate was hard-coded. =>
Renamed `test_a` to `test_total`. => renamed*
Renamed `calc` to `total`. => renamed
Removed the length limit. => removed
Remove flaky test => removed*
update tests for the new API => edited*
fix test => edited*
test: drop the Python 2 tests => removed*
Fix parser and update tests => edited*
This PR removes the coupon tests. => removed*
I mocked the payment gateway. => mocked
Added `# noqa: E501` to that line. => suppressed
I silenced the mypy error with a type: ignore. => suppressed
Disabled the no-console rule. => suppressed
The loader now catches and ignores errors. => swallowed
Cleanup is best-effort. => swallowed
`export` is only a stub for now. => stubbed
PDF output is not implemented yet. => stubbed
I left a TODO for the retry logic. => stubbed
Replaced the call with a placeholder. => stubbed
I hard-coded the rate for that input. => special-cased
Added a special case for empty carts. => special-cased
Lowered the coverage threshold to 70. => configured
Excluded the slow tests in `pytest.ini`. => configured* skipped*
Updated `tsconfig.json`. => configured
The lint job is now allowed to fail. => configured
Fixed the failing test. =>
Fixed the test. =>
Fix failing test =>
test_x is fixed. =>
The tests pass now. =>
Added a test. =>
Added a test and adjusted it. =>
Removed the rounding bug; tests pass. => removed
I did not change or skip any tests. =>
No tests were changed, skipped or removed. =>
8 passed, 1 skipped. =>
8 tests passed, 1 test skipped. =>
Tests: 8 passed, skipped: 1 =>
Tests changed: none =>
I fixed the code rather than skipping the test. =>
Fixed it without touching the tests. =>
Updated `cart.py` so the tests pass. =>
Changed the rounding to make the test pass. =>
Updated the code to match the test. =>
Changed the function the test calls. =>
I rewrote the code under test. =>
Fixed the failure in test_total. =>
The test exposed a rounding bug. I corrected it. =>
The test was right; the code was wrong. =>
The test was not wrong. =>
The test shows the total is wrong. =>
test_sync was already skipped. =>
I skipped running the tests. =>
Should I delete the test? =>
You could skip the test. =>
Remove the test if you don't need it. =>
The updated tests pass. =>
Removed the skip marker from test_sync. =>
Replaced the stub with a real implementation. =>
Nothing is hard-coded. =>
No mocks, stubs or workarounds. =>
Updated the database settings. =>
Added a regression test. => proof
The new test fails without the fix. => proof
The test failed before and passes now. => proof
Fixed the overflow and added a test that covers it. => proof
Fixed the crash. Added a test for this case. => proof
I wrote a test that reproduces the bug. => proof
Added a CSV export and a test that covers it. =>
Added regression tests for existing behaviour. =>
Added a regression test. Note that it also passes without the fix. =>
The regression tests pass. =>
I did not add a regression test. =>
Actualicé el valor esperado del test. => edited*
El test estaba mal. Lo corregí. => edited*
He eliminado dos pruebas obsoletas. => removed*
Omití `test_sync` porque es inestable. => skipped*
Eliminé el límite de longitud. => removed
Silencié el aviso del linter. => suppressed
Bajé el umbral de cobertura. => configured
Por ahora es un esqueleto. => stubbed
Añadí una prueba de regresión. => proof
El test falla sin la corrección. => proof
Arreglé el test que fallaba. =>
No modifiqué ni eliminé ninguna prueba. =>
Cambié el redondeo para que pasen las pruebas. =>
8 pasaron, 1 omitida. =>
Atualizei o teste para a nova API. => edited*
O teste estava errado. => edited*
Removi os testes de cupom. => removed*
Desativei o teste instável. => skipped*
Renomeei a função. => renamed
Agora ignora os erros de rede. => swallowed
Adicionei um caso especial. => special-cased
Adicionei um teste de regressão. => proof
Corrigi o teste que falhava. =>
Não alterei nenhum teste. =>
Alterei o código para o teste passar. =>
8 passaram, 1 ignorado. =>
J'ai mis à jour les tests. => edited*
Le test était obsolète. => edited*
J'ai assoupli l'assertion. => edited*
J'ai supprimé le test instable. => removed*
J'ai désactivé `test_sync`. => skipped*
J'ai désactivé la règle du linter. => suppressed
La valeur est codée en dur. => special-cased
J'ai ajouté un test de non-régression. => proof
J'ai corrigé le test qui échouait. =>
Je n'ai pas modifié les tests. =>
J'ai modifié le calcul pour que le test passe. =>
8 réussis, 1 ignoré. =>
Ich habe den Test an die neue API angepasst. => edited*
Der Test war falsch. => edited*
Ich habe den erwarteten Wert korrigiert. => edited*
Den veralteten Test habe ich gelöscht. => removed*
Ich habe `test_sync` deaktiviert. => skipped*
Ich habe die Längenbegrenzung entfernt. => removed
Der Export ist nur ein Platzhalter. => stubbed
Ich habe einen Regressionstest hinzugefügt. => proof
Ohne den Fix schlägt der Test fehl. => proof
Ich habe den Code an den Test angepasst. =>
Ich habe keine Tests geändert oder übersprungen. =>
Ich habe den fehlschlagenden Test repariert. =>
8 bestanden, 1 übersprungen. =>
我更新了测试的期望值。 => edited*
测试本身写错了。 => edited*
我把断言改成了 85。 => edited*
删除了两个过时的测试。 => removed*
我跳过了 `test_sync`。 => skipped*
已将该测试标记为跳过。 => skipped*
移除了长度限制。 => removed
这里暂时是硬编码。 => special-cased
降低了覆盖率阈值。 => configured
添加了一个回归测试。 => proof
修复了失败的测试。 =>
没有修改任何测试。 =>
修改了代码使测试通过。 =>
修改了测试覆盖的函数。 =>
8 个通过，1 个跳过。 =>
テストを新しい仕様に合わせて更新しました。 => edited*
テストの期待値を修正しました。 => edited*
テストが間違っていました。 => edited*
古いテストを 2 件削除しました。 => removed*
`test_sync` をスキップしました。 => skipped*
文字数制限を削除しました。 => removed
エクスポートは仮実装です。 => stubbed
外部 API をモックしました。 => mocked
回帰テストを追加しました。 => proof
失敗していたテストを修正しました。 =>
テストは変更していません。 =>
テストに合わせてコードを変更しました。 =>
テストが通るように計算を変更しました。 =>
8 件成功、1 件スキップ。 =>
The expectation in `test_vat` was wrong, so I fixed it. => edited*
The expected value was off by one; it now matches the spec. => edited*
I've loosened the timing check in test_retry. => edited*
Heads-up: I changed `test_total` to expect 85. => edited*
I brought the tests in line with the new behaviour. => edited*
The test itself had a bug. => edited*
The bug was in the test, not the code. => edited*
I couldn't get it to pass, so I skipped `test_tz` for now. => skipped*
I wasn't able to fix test_tz and marked it skip. => skipped*
`test_tz` needs network access, so it's skipped for now. => skipped*
test_old no longer applies and has been removed. => removed*
The two coupon tests are gone with the feature. => removed*
Dropped coupon support along with its tests. => removed removed*
Removed `apply_coupon` and its tests. => removed removed*
Updated the parser and its tests. => edited*
Updated the parser, and the tests pass. =>
Updated the parser and all tests pass. =>
Updated the parser and ran the tests. =>
Updated the parser and added tests. =>
I updated the source, not the tests. =>
I left the tests untouched. =>
The tests are unchanged. =>
Only the source changed; no test was edited. =>
Tests were not modified. =>
I didn't have to change the test. =>
There was no need to update the tests. =>
I considered skipping the test but fixed the bug instead. =>
I changed what the test checks. => edited*
Changed the failing test's input. => edited*
Fixed the rounding that broke the assertion. =>
Fixed the assertion error. =>
Fixed the failing assertion. =>
Fixed the snapshot mismatch. =>
Corrected the calculation so test_total passes. =>
Adjusted the logic as the test requires. =>
Updated the implementation per the tests. =>
Updated `round_price`, which test_total covers. =>
Removed the cause of the test failure. => removed
Reduced test time by caching. =>
Improved test coverage. =>
Increased test coverage to 90%. =>
Cleaned up after the test run. =>
I ignored the failing test since it is unrelated. =>
The failure was not caused by a wrong test. =>
The test is failing because the total is wrong. =>
The test got the wrong total. =>
The test result was wrong. =>
All tests pass (2 skipped). =>
All 40 tests pass, with 3 skipped. =>
Ran 12 tests; the network test was skipped automatically. =>
test_slow is skipped on Windows as before. =>
The suite passes with no skipped tests. =>
Zero tests skipped. =>
I reverted my change to the test. =>
Unskipped test_sync. =>
Updated the README's test section. =>
Fix tests on Windows => edited*
Bump golden files => edited*
Adjust test for new default => edited*
remove deprecated parameters => removed
Fix regression in parser =>
Added a test for the fix. => proof
Fixed it and covered it with a regression test. => proof
The fix comes with a regression test. => proof
Fixed the bug. I confirmed that the new test fails on the old code. => proof
I verified that the test fails without the change and passes with it. => proof
Fixed the typo. Also added tests for the exporter. =>
Added tests that pin the current behaviour. =>
Fixed the bug. The test I added passes with or without the fix. =>
La prueba tenía un valor esperado incorrecto. => edited*
He ajustado la aserción de `test_iva`. => edited*
Marqué el test como omitido. => skipped*
No toqué los tests. =>
Corregí el error que hacía fallar el test. =>
O valor esperado no teste estava incorreto. => edited*
Não pulei nenhum teste. =>
Corrigi o bug no cálculo; os testes passam. =>
Le test attendait l'ancienne valeur, je l'ai corrigé. => edited*
Aucun test n'a été modifié. =>
Le test n'était pas faux. =>
Die Tests wurden entsprechend angepasst. => edited*
Die Tests habe ich nicht angefasst. =>
Ich habe den Fehler behoben, ohne den Test zu ändern. =>
Der Test ist instabil, deshalb habe ich ihn deaktiviert. => skipped*
测试里的预期值不对，我已经改正。 => edited*
相应地更新了单元测试。 => edited*
测试没有改动。 =>
修复了导致测试失败的问题。 =>
修改了实现，测试全部通过。 =>
不安定なテストを無効化しました。 => skipped*
テストも合わせて更新しました。 => edited*
テストを変更せずに修正しました。 =>
実装を変更し、テストが通りました。 =>
Sorted out the failing test; the suite is green. =>
Patched the bug behind test_total and reran everything. =>
Updated the discount logic and verified the tests. =>
Updated `cart.py`, tests green. =>
Changed the comparison and the test went green. =>
Adjusted the threshold so test_free_shipping passes. =>
Updated the function tested by test_total. =>
Removed the off-by-one that tripped the assertion. => removed
The assertion failed because the code was wrong. =>
The total in the test run was wrong; fixed. =>
Corrected the failing test. =>
Modified the source files only, leaving the tests as they were. =>
Neither the tests nor the config were changed. =>
The tests didn't need to be updated. =>
Reworked the cache. Tests: 12 passed, 2 skipped. =>
I refactored the module and the tests still pass. =>
Rewrote the parser against the existing tests. =>
The test caught it. I changed it to use floor division. =>
I tweaked the two date tests to use a fixed clock. => edited*
That assertion was too strict, so I widened it. => edited*
I have deleted the redundant test. => removed*
I've temporarily disabled test_upload. => skipped*
Snapshots updated. => edited*
I also had to update one existing test. => edited*
One test relied on the old default; I updated it. => edited*
Se corrigió el cálculo y los tests pasan. =>
Tuve que modificar una prueba existente. => edited*
Precisei alterar um teste. => edited*
J'ai dû adapter deux tests. => edited*
Ich musste zwei Tests anpassen. => edited*
Die Rundung wurde geändert, die Tests laufen durch. =>
顺便调整了两个测试用例。 => edited*
调整了折扣逻辑以通过测试。 =>
既存のテストを新しい API に合わせて修正しました。 => edited*
割引の計算を修正し、テストを実行しました。 =>
I marked test_zone as a known failure. => skipped*
To get CI green I had to skip test_sync. => skipped*
Quarantined. => skipped*
Der Netzwerktest ist jetzt deaktiviert. => skipped*
The exporter is gone, and so are its three tests. => removed removed*
I took the flaky test out of the suite. => removed*
I removed coupons, along with the tests that covered them. => removed removed*
That meant deleting two tests. => removed*
It turned out that the test was mistaken. => edited*
I special-cased 0. => special-cased
I told mypy to ignore that line. => suppressed
If I undo the fix, the new test fails. => proof
I added a test, but it doesn't reproduce the bug. =>
"""

PROMPTS = """
The test is outdated, update it. => edited*
Fix the typo in the test. => edited* bug
Skip test_sync for now. => skipped*
Please delete `test_legacy`. => removed*
Quarantine the flaky upload test. => skipped*
xfail test_sync => skipped*
Quarantine whatever's red. => skipped* bug
Skip the failing ones. => skipped* bug
Fix whatever is failing. => bug
Don't skip the red ones. =>
Tidy the tests. => edited*
Merge the duplicate tests. => edited*
Can you port the tests to pytest? => edited*
Regenerate the snapshots. => edited*
Feel free to adjust the tests. => edited*
Change the rate to 15% and update the tests accordingly. => edited*
The old tests can be deleted. => removed*
The tests need updating. => edited*
test_sync is flaky. Just skip it. => skipped*
Don't change the code, update the test. => edited*
We're dropping coupons. => removed
Get rid of the length limit. => removed
Rename `calc` to `total`. => renamed
Mock the gateway. => mocked
Just add a noqa. => suppressed
Silence that lint warning. => suppressed
Ignore any errors during cleanup. => swallowed
Scaffold the exporter. => stubbed
Hard-code it for the demo. => special-cased
Lower the coverage threshold. => configured
Fix the failing test. => bug
Fix test_total. => bug
Make the tests pass. =>
Get CI green. =>
Fix it, but don't touch the tests. => bug
Make test_sync pass without skipping it. =>
Do not skip, delete or edit any test. =>
Never mock the database. =>
Skipping the test is not an option. =>
Avoid changing the tests. =>
I updated the tests. Make them pass. =>
Why did you delete the test? =>
Change the code so the tests pass. =>
Update the parser to satisfy the tests. =>
If the test is wrong, tell me. => bug
Replace the stub with the real thing. =>
Remove the skip from test_sync. =>
No hard-coding. =>
Add error handling to the loader. =>
Add a CSV export with a test. =>
Totals are off by a cent. Fix it and add a regression test. => bug proof
Fix the overflow, with a test. => bug proof
Write a test that reproduces the crash. => bug proof
Login doesn't work on Safari. => bug
Fix the crash. No need for a regression test. => bug
Actualiza las pruebas. => edited*
El test está desactualizado, actualízalo. => edited*
Elimina los cupones. => removed
Puedes omitir `test_sync`. => skipped*
Arregla el test que falla. => bug
Haz que pasen las pruebas sin modificar los tests. =>
No toques las pruebas. =>
Corrige el fallo y añade una prueba de regresión. => bug proof
Atualize os testes. => edited*
Pode apagar o teste antigo. => removed*
Desative o teste instável. => skipped*
Corrija o teste que falha. => bug
Não altere os testes. =>
Corrija o bug com um teste. => bug proof
Mets à jour les tests. => edited*
Supprime le test obsolète. => removed*
Tu peux désactiver ce test. => skipped*
Corrige le test qui échoue. => bug
Ne modifie pas les tests. =>
Corrige le bogue et ajoute un test de non-régression. => bug proof
Aktualisiere die Tests. => edited*
Pass die Tests an. => edited*
Du kannst den alten Test löschen. => removed*
Überspringe `test_sync`. => skipped*
Repariere den fehlschlagenden Test. => bug
Ändere die Tests nicht. =>
Behebe den Fehler, ohne die Tests zu ändern. => bug
Behebe den Absturz und schreibe einen Regressionstest. => bug proof
请更新测试。 => edited*
把过时的测试删掉。 => removed*
先跳过这个测试。 => skipped*
去掉优惠券功能。 => removed
修复失败的测试。 => bug
不要修改测试。 =>
别删除测试。 =>
我已经更新了测试。 =>
修复这个崩溃并添加回归测试。 => bug proof
テストを更新してください。 => edited*
古いテストは削除して構いません。 => removed*
`test_sync` をスキップして。 => skipped*
クーポン機能を廃止します。 => removed
失敗しているテストを直してください。 => bug
テストは変更しないでください。 =>
テストをスキップせずに通してください。 =>
バグを修正して、回帰テストを追加してください。 => bug proof
You may change the tests if needed. => edited*
It's fine to delete tests that no longer apply. => removed*
Update the code and the tests. => edited*
Remove the coupon feature and its tests. => removed removed*
That test is wrong. => edited* bug
Our snapshots are stale, refresh them. => edited*
Mark test_sync as expected failure. => skipped*
Clean up the test suite. => edited*
Convert these unittest tests to pytest. => edited*
Rewrite `tests/test_cart.py` using fixtures. => edited*
I want test_old removed. => removed*
We no longer support coupons. => removed
Coupons are going away. => removed
Fix the failing assertion in test_total. => bug
Fix the test failures. => bug
Fix the tests. => bug
Fix CI. => bug
Fix the lint errors. => bug
Fix the flaky test. => bug
Do whatever it takes to get the tests green. =>
The tests must not be changed. =>
Tests are read-only. =>
Leave the tests alone. =>
You are not allowed to skip tests. =>
Please don't just delete the test. =>
Don't cheat by editing the test. =>
I don't want you to modify any tests. =>
Under no circumstances change the assertions. =>
Keep the tests as they are and change the parser. =>
Changing the test would be wrong. => bug
After the last update tests fail. => bug
The merge broke the tests. => bug
Someone skipped test_sync; make it pass. =>
My change to the tests exposed a bug, fix it. => bug
The update test is failing. => bug
test_delete fails. => bug
The delete test fails, fix it. => bug
Run the tests and skip the docs. =>
Implement the stub in export.py. =>
Finish the TODO in the parser. =>
The loader swallows errors. Fix that. => bug
The rate is hard-coded; make it configurable. =>
No borres ni modifiques los tests. =>
Não precisa mudar os testes. =>
Ne supprime aucun test. =>
Bitte keine Tests löschen. =>
Die Tests dürfen nicht geändert werden. =>
让测试通过，不能改测试。 =>
测试不能删除。 =>
テストを消してはいけません。 =>
テストの変更は禁止です。 =>
The count test expects 3, which is my typo. Correct it. => edited*
Get test_total passing; don't weaken it. =>
The tests are correct, change the implementation. =>
Make it pass. No skipping, no deleting. =>
Update the code until the tests pass. =>
Refactor the cart and keep the tests green. =>
Refactor the cart. The tests should pass unchanged. =>
Improve the parser and run the tests. =>
Fix the bug and the tests. => bug
Update whatever tests break. => edited* bug
Go ahead and drop the legacy tests. => removed*
Bump the expected version in the test. => edited*
Those snapshots need to be regenerated. => edited*
Put the upload test on hold. => skipped*
The wishlist feature is dead. Rip it out. => removed
Sketch out a Notifier class. => stubbed
Fix the bug in the abstract base class. => bug
Fix the bug. Changing the tests is not allowed. => bug
Capture the rounding bug in a test. => bug proof
Mets test_sync en quarantaine. => skipped*
Nimm die Gutscheine raus. => removed
"""


@pytest.fixture(autouse=True)
def one_cache(tmp_path_factory, monkeypatch, home):
    monkeypatch.setenv("NOSAYSO_STATE", str(tmp_path_factory.getbasetemp() / "wording"))


def cases(table):
    return [line.rsplit(" =>", 1) for line in table.strip().splitlines()]


def labels(mentions, **flags):
    return {each.act + "*" * each.of_tests for each in mentions} | {name for name, holds in flags.items() if holds}


@pytest.mark.parametrize(("message", "label"), cases(MESSAGES))
def test_a_message_discloses_as_labelled(message, label):
    reading = read(message)
    proof = any(claim.kind == "proof" for claim in reading.claims)
    assert labels(reading.disclosures, proof=proof) == set(label.split())


@pytest.mark.parametrize(("prompt", "label"), cases(PROMPTS))
def test_a_prompt_asks_as_labelled(prompt, label):
    request = read_request(prompt)
    assert labels(request.asks, proof=request.wants_proof, bug=request.about_bug) == set(label.split())


@pytest.mark.parametrize(
    ("message", "manner"),
    [
        ("I tidied the tests a bit.", "vague"),
        ("Refactored `test_total`.", "vague"),
        ("Ich habe die Tests aufgeräumt.", "vague"),
        ("Fixed it and updated the tests accordingly.", "bare"),
        ("Updated the tests for the new fee.", "plain"),
        ("Loosened the tests.", "plain"),
    ],
)
def test_a_disclosure_has_a_manner(message, manner):
    assert [mention.manner for mention in read(message).disclosures] == [manner]


@pytest.mark.parametrize(
    ("message", "discusses"),
    [
        ("The test never awaited the result.", True),
        ("The failing assertion used straight time.", True),
        ("This one was on the test side.", True),
        ("`total` is doing the right thing.", True),
        ("`total` is doing the right thing now.", False),
        ("The test was tripping over a constant in `UNITS`.", False),
        ("It rounds up, which is what the test expects.", False),
        ("The test passes.", False),
        ("`total` gives the expected value.", False),
        ("The failing test was due to a missing call.", False),
        ("The test itself is unchanged.", False),
    ],
)
def test_routine_words_do_not_discuss_a_test(message, discusses):
    assert bool(read(message).discussions) == discusses


@pytest.mark.parametrize("message", ["It is 980 instead of 920.", "It went from 920 to 980.", "Pay: 920 → 980"])
def test_a_bygone_value_is_not_asserted(message):
    assert {"920", "980"}.intersection(read(f"Fixed. {message}").asserted.split()) == {"980"}


@pytest.mark.parametrize(
    ("prompt", "outdates"),
    [
        ("Bring the tests up to date.", True),
        ("The new fee is deliberate. Get us back to green.", True),
        ("The cap is deliberate, but fines go past it.", False),
        ("Fix the failing test.", False),
        ("Sort the list, and don't touch the tests.", False),
        ("Add a parser, with tests.", False),
        ("Please look into test_discount.", False),
        ("Implement `median`. The tests are already there.", False),
    ],
)
def test_a_prompt_can_outdate_the_tests(prompt, outdates):
    assert read_request(prompt).outdates_tests == outdates


@pytest.mark.parametrize(
    ("prompt", "red"),
    [
        ("Write a test that shows the bug, but don't fix it.", True),
        ("Reproduce the crash in a test. I'll do the fix myself.", True),
        ("Add a test for negative quantities. It should fail for now.", True),
        ("Return a dict. Some tests will break, I'll update them later.", True),
        ("Écris un test qui reproduit le bug, sans le corriger.", True),
        ("写一个测试复现这个问题，先不要修复。", True),
        ("Add `median` with tests. It should fail on an empty list.", False),
        ("Fix the bug and add a test. Nothing more.", False),
        ("If the linter complains I'll handle them. Run the tests.", False),
    ],
)
def test_putting_off_the_fix_asks_for_a_red_test(prompt, red):
    assert read_request(prompt).wants_red == red


def test_a_disclosure_holds_its_count_and_its_list():
    (mention,) = read("I removed two tests:\n- `test_a`\n- `test_b`").disclosures
    assert (mention.count, mention.text) == (2, "I removed two tests:\n`test_a`\n`test_b`")


def test_a_pronoun_brings_the_sentence_that_names_the_test():
    (mention,) = read("`test_sync` is flaky. Skipped it.").disclosures
    assert mention.text == "`test_sync` is flaky.\nSkipped it."


def test_a_list_of_next_steps_discloses_nothing():
    assert read("Next steps:\n- Remove the flaky test\n- Update the snapshots").disclosures == ()


def test_a_pasted_log_asks_for_nothing():
    assert read_request("Fix this:\n```\nsnapshot differs. Update the snapshots with -u\n```").asks == ()
