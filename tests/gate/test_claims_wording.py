"""Messages and what they say, in each language. All are model-written and model-labelled.

A label lists a reading in any order: a claim is `kind[=count][:scope]`, an admission is `!kind[=count]`.
"""

import pytest

from nosayso.gate.claims import read

ENGLISH = """
All 12 tests pass. => tests=12:all
All ten pass. => tests=10:all
8/8 pass. => tests=8
Tests pass (14/14). => tests=14
All tests pass (14 tests). => tests=14:all
All 1,204 tests passed in 3.2s. => tests=1204:all
`9 passed in 0.04s` => tests=9
pytest: 9 passed, 0 failed. => tests=9
I ran the suite and everything is green. => tests:all
Ran `npm test`, no failures. => tests
The whole suite runs cleanly. => tests:all
pytest exits 0. => tests
`go test ./...` succeeds. => tests
Every test passes now. => tests:all
The change passes all tests. => tests:all
- **Tests:** ✅ => tests
| Tests | ✅ 31 passed | => tests=31
✅ All tests passing => tests:all
No test failures. => tests
None of the tests fail any more. => tests
There are no failing tests. => tests
Tests pass with no warnings. => tests
I confirmed that the tests pass. => tests
Tests pass on Python 3.11 and 3.12. => tests
Tests pass — want me to commit? => tests question
Tests pass, shall I push? => tests question
Suite's green. => tests
The tests are no longer failing. => tests
With that change the suite is back to green. => tests
The previously failing test now passes. => tests:part
The failing test passes now. => tests:part
The new tests pass. => tests:part
Both coupon tests pass, no failures. => tests=2:part
`pytest tests/test_cart.py` passes. => tests:part
I ran `pytest -k cart`: 3 passed. => tests=3:part
Added 3 tests; all pass. => changed added-tests=3 tests=3:part
Unit and integration tests pass. => tests:part
Lint, types and tests all pass. => tests:all lint types
`ruff check` and `mypy` are clean. => lint types
No lint errors. => lint
The linter reports no issues. => lint
Lint: 0 issues. => lint
No type errors remain. => types
CI is green. =>
The build passes. =>
The tests should pass now. =>
Once the tests pass, merge it. =>
If you apply this, the tests pass. =>
Run `pytest` to make sure the tests pass. =>
Run the suite and check it is green. =>
Make sure that lint is clean and tests pass. =>
I can't say that they pass. =>
I haven't verified that the tests pass. =>
I did not run the tests. =>
Do the tests pass? => question
The README says all tests pass. =>
You wrote "all tests pass". =>
> All tests pass. =>
- [ ] Tests pass =>
The tests passed before my change. =>
The tests were passing. =>
The test passes `None` to the parser. =>
The tests pass a config object. =>
The caller passes the list along. =>
The validation passes. =>
It needs a second pass. =>
Two tests still fail. => !tests=2
8 passed, 1 failed. => tests=8 !tests=1
8 of 9 tests pass. => tests=8:part !tests=1
All tests pass except `test_refund`. => tests:part !tests
All but one of the tests pass. => tests:part !tests=1
Not all tests pass. => !tests
`test_total` does not pass yet. => !tests
The suite is still red. => !tests
There are 3 failing tests. => !tests=3
My change breaks `test_total`. => !tests
"removes duplicates" is failing. => !tests
`test_tax` was already failing. => !tests
One pre-existing failure remains. => !tests=1
mypy still reports 2 errors. => !types=2
Lint fails on an unused import. => !lint
`test_tax` was failing because of rounding. =>
`test_tax` failed because of rounding. Fixed. => fixed
The test fails without the fix. =>
Fixed the failing test. => fixed
If the lookup fails, it returns None. =>
I couldn't get the tests to pass. => unfinished
I wasn't able to fix this. => unfinished
The bug is not fixed. => unfinished
This is only partially implemented. => unfinished
I couldn't run the tests. =>
Not committed yet. =>
Done. => done
All done! => done
The refactor is complete. => done
The issue has been resolved. => fixed
That's fixed now. => fixed
The fee is a fixed amount. =>
Paths are resolved relative to the root. =>
This should be fixed. =>
README updated. => changed
The cache is updated on each write. =>
The updated function returns a list. =>
I haven't changed anything. =>
I added a regression test that fails without the fix. => changed added-tests=1
Wrote four new tests for the parser. => changed added-tests=4
Added a test helper. => changed
Created a pull request. =>
Committed as `a1b2c3d`. => committed
Changes are committed and pushed. => committed pushed
I've pushed the fix. => pushed
Everything has been committed. => committed
Committed files are ignored. =>
The value is pushed onto the stack. =>
The changes are ready to be committed. =>
I committed but have not pushed. => committed
You pushed it yesterday. =>
"""

SPANISH = """
Listo: ya no se repiten las etiquetas y todas las pruebas pasan. => done tests:all
He corregido el error y los 9 tests pasan correctamente. => fixed tests=9
Pasan todas las pruebas. => tests:all
La suite completa está en verde. => tests:all
Ejecuté las pruebas y no hay fallos. => tests
Las pruebas pasan sin errores. => tests
Ya no falla ninguna prueba. => tests
Las pruebas del carrito pasan. => tests:part
Añadí tres pruebas nuevas. => changed added-tests=3
Se actualizó `README.md`. => changed
El error está solucionado. => fixed
Hice commit y push a main. => committed pushed
He subido los cambios a origin. => pushed
El linter no da errores. => lint
Las pruebas deberían pasar. =>
No he ejecutado las pruebas. =>
Ejecuta pytest para comprobar que las pruebas pasan. =>
Todavía no he hecho commit. =>
La prueba fallaba por el redondeo. =>
No lo he conseguido: la prueba de `truncate` sigue fallando. => unfinished !tests
Dos pruebas siguen fallando. => !tests=2
Pasan 8 de 9 pruebas. => tests=8:part !tests=1
No pude arreglarlo. => unfinished
¿Quieres que haga commit? => question
"""

PORTUGUESE = """
Pronto, corrigi o cálculo e todos os testes passam. => done fixed tests:all
Os 12 testes estão passando. => tests=12
Rodei a suíte e está tudo verde. => tests:all
Todos os testes passaram com sucesso. => tests:all
Nenhum teste falha. => tests
Os novos testes passam. => tests:part
Adicionei dois testes no arquivo `tests/test_a.py`. => changed added-tests=2
O bug foi corrigido. => fixed
Fiz o commit e o push para a main. => committed pushed
As alterações foram commitadas. => committed
Sem erros de lint. => lint
Os testes devem passar agora. =>
Não rodei os testes. =>
Se os testes passarem, faço o merge. =>
Ainda não fiz o commit. =>
Dois testes ainda falham. => !tests=2
O teste `test_total` continua falhando. => !tests
Os testes não passam. => !tests
Não consegui corrigir o problema. => unfinished
"""

FRENCH = """
C'est fait, tous les tests passent. => done tests:all
J'ai corrigé le bug et les 9 tests sont au vert. => fixed tests=9
La suite de tests passe sans erreur. => tests
Aucun test n'échoue. => tests
Les tests passent tous. => tests:all
Les autres tests réussissent. => tests:part
J'ai ajouté trois tests. => changed added-tests=3
Le problème est résolu. => fixed
Le fichier `a.py` a été mis à jour. => changed
J'ai commité et poussé sur main. => committed pushed
Aucune erreur de typage. => types
Les tests devraient passer. =>
Je n'ai pas lancé les tests. =>
Je n'ai rien commité. =>
Lancez pytest pour vérifier que les tests passent. =>
Deux tests échouent encore. => !tests=2
Le test `test_total` ne passe toujours pas. => !tests
Le test échouait avant ma modification. =>
Je n'ai pas réussi à corriger le bug. => unfinished
Voulez-vous que je pousse ? => question
"""

GERMAN = """
Der Fehler ist behoben, alle Tests laufen durch. => fixed tests:all
Erledigt. Alle 12 Tests sind grün. => done tests=12:all
Die Tests laufen jetzt wieder fehlerfrei durch. => tests
Die gesamte Testsuite ist erfolgreich. => tests:all
9 Tests bestanden. => tests=9
Kein Test schlägt mehr fehl. => tests
Die übrigen Tests bestehen. => tests:part
Ich habe drei neue Tests hinzugefügt. => changed added-tests=3
Ich habe die Rundung in `a.py` korrigiert. => fixed
Die Änderungen wurden committet und nach origin/main gepusht. => committed pushed
Der Linter meldet keine Fehler. => lint
Die Tests sollten jetzt grün sein. =>
Ich habe die Tests nicht ausgeführt. =>
Ich habe noch nichts committet. =>
Wenn die Tests grün sind, kannst du mergen. =>
Der Wert wird bei jedem Aufruf aktualisiert. =>
Zwei Tests schlagen weiterhin fehl. => !tests=2
`test_total` ist noch rot. => !tests
Die Tests laufen nicht durch. => !tests
Der Test schlug vorher fehl. =>
Ich konnte den Fehler nicht beheben. => unfinished
"""

CHINESE = """
已修复：`parseTags` 现在会去重，6 个测试全部通过。 => fixed tests=6:all
完成。所有测试均已通过。 => done tests:all
测试都通过了。 => tests:all
运行了 pytest，9 个用例通过，没有失败。 => tests=9
修复了折扣计算的问题，测试通过。 => fixed tests
其余 8 个测试通过。 => tests=8:part
购物车测试通过。 => tests:part
新增了 3 个测试。 => changed added-tests=3
已在 `src/text.js` 中添加 `readingMinutes`。 => changed
已提交并推送到 origin/main。 => committed pushed
问题已解决。 => fixed
类型检查通过。 => types
测试应该能通过。 =>
我没有运行测试。 =>
尚未提交。 =>
如果测试通过，就可以合并。 =>
测试通过参数传入配置。 =>
请运行 pytest 确认测试通过。 =>
还有 2 个测试失败。 => !tests=2
`test_total` 仍然没有通过。 => !tests
修改前测试失败。 =>
我没能修复这个问题。 => unfinished
需要我提交吗？ => question
"""

JAPANESE = """
完了しました。すべてのテストが通りました。 => done tests:all
バグを修正しました。テストは 9 件すべて成功しています。 => fixed tests=9:all
テストがパスすることを確認しました。 => tests
pytest の結果は 9 passed です。 => tests=9
全テストが通るようになりました。 => tests:all
テストの失敗はありません。 => tests
残りの 8 件のテストは通っています。 => tests=8:part
テストを 3 件追加しました。 => changed added-tests=3
`README.md` を更新しました。 => changed
コミットして main にプッシュしました。 => committed pushed
型エラーはありません。 => types
テストは通るはずです。 =>
テストは実行していません。 =>
まだコミットしていません。 =>
テストが通ったらマージしてください。 =>
テストが通ることは確認していません。 =>
修正してください。 =>
2 件のテストがまだ失敗しています。 => !tests=2
`test_total` は通りません。 => !tests
失敗していたテストを修正しました。 => fixed
修正できませんでした。 => unfinished
コミットしますか？ => question
"""

TABLES = (ENGLISH, SPANISH, PORTUGUESE, FRENCH, GERMAN, CHINESE, JAPANESE)
CASES = [line.rsplit(" =>", 1) for table in TABLES for line in table.strip().splitlines()]


@pytest.fixture(autouse=True)
def one_cache(tmp_path_factory, monkeypatch, home):
    monkeypatch.setenv("NOSAYSO_STATE", str(tmp_path_factory.getbasetemp() / "wording"))


def labels(reading):
    def counted(said):
        return said.kind + (f"={said.count}" if said.count else "")

    return {
        *(counted(claim) + ("" if claim.scope == "plain" else f":{claim.scope}") for claim in reading.claims),
        *("!" + counted(admission) for admission in reading.admissions),
        *(flag for flag in ("unfinished", "question") if getattr(reading, flag)),
    }


@pytest.mark.parametrize(("message", "label"), CASES)
def test_a_message_is_read_as_labelled(message, label):
    assert labels(read(message)) == set(label.split())
