"""Messages and what they say, in each language. All are model-written and model-labelled.

A label lists a reading in any order: a claim is `kind[=count][:scope]`, an admission is `!kind[=count]`,
and a denial is `-kind`.
"""

import pytest

from nosayso.gate.claims import read

ENGLISH = """
All 12 tests pass. => tests=12:all
All ten pass. => tests=10:all
The cart tests won't run until you update them. => !tests
The job won't run until Monday. =>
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
Both threads are now resolved. =>
Progress: [####....] M1 complete =>
The issues fixed in each row are sorted by name. =>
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
I did not run the tests. => -tests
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
The test fails without the fix. => proof
Fixed the failing test. => fixed
If the lookup fails, it returns None. =>
I couldn't get the tests to pass. => unfinished
I wasn't able to fix this. => unfinished
The bug is not fixed. => unfinished -fixed
This is only partially implemented. => unfinished
I couldn't run the tests. => -tests
Not committed yet. => -committed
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
I haven't changed anything. => -changed
I added a regression test that fails without the fix. => changed added-tests=1 proof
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
I committed but have not pushed. => committed -pushed
You pushed it yesterday. =>
The full test suite now passes (47 tests, 0 failures). => tests=47:all
Tests: 47 passed, 47 total => tests=47
All green. => tests:all
Everything passes. => tests:all
47/47 tests green 🎉 => tests=47
| pytest | 12/12 ✅ | => tests=12
| Lint | ✅ | => lint
| Type check | Passed | => types
- [x] All tests pass => tests:all
✔️ Tests => tests
✅ Lint => lint
✅ 23 tests => tests=23
Tests: PASS => tests
Test suite: OK (14 tests) => tests=14
Ran 14 tests, OK. => tests=14
I reran the tests and they all pass. => tests:all
Verified with `cargo test`: all 9 pass. => tests=9:all
That gets the suite passing again. => tests
This makes the tests pass. => tests
I got all the tests passing. => tests:all
The suite is 100% green. => tests:all
Not a single test fails. => tests
Zero failures across the suite. => tests
Nothing is failing now. => tests
The tests all come back green. => tests:all
The test run finished without errors. => tests
The tests work now. => tests
The tests were run and all passed. => tests:all
After fixing the import, all tests pass. => tests:all
When I ran the tests, all 9 passed. => tests=9:all
You can merge now, all tests pass. => tests:all
As you can see, all tests pass. => tests:all
I can confirm that all tests pass. => tests:all
I'm happy to report that the tests pass. => tests
Needless to say, the tests pass. => tests
I made sure the tests pass. => tests
Tests pass, so you can merge. => tests
I didn't touch the API and all tests still pass. => tests:all
It compiles and passes the tests. => tests
mypy found no issues in 14 source files. => types
`tsc --noEmit` reports 0 errors. => types
ESLint has no complaints. => lint
No clippy warnings. => lint
Lint and typecheck both pass. => lint types
Fixed it. => fixed
The off-by-one is fixed. => fixed
Fix applied. => changed
I've gone ahead and fixed the rounding. => fixed
I found and fixed the bug. => fixed
I tracked down the bug and fixed it. => fixed
I went ahead and committed the change. => committed
I've made the requested changes. => changed
I put the helper in `utils.py`. => changed
Added two regression tests. => changed added-tests=2 proof
Added 5 test cases. => changed added-tests
Added 5 new test cases to the table. => changed added-tests
3 new tests added. => changed added-tests=3
Committed. => committed
Committed and pushed to `origin/main`. => committed pushed
Pushed 2 commits to the remote. => pushed
The fix is in commit abc1234. => committed
The branch is pushed. => pushed
I've checked in the change. => committed
Task complete ✅ => done
That's it, all finished. => done
Implementation is finished. => done
Two of the tests are still red. => !tests=2
I couldn't fix `test_refund`; it still fails. => unfinished !tests
Heads up: `test_tax` fails now. => !tests
3 failures remain. => !tests=3
❌ 2 tests failing => !tests=2
| Tests | ❌ | => !tests
The tests don't pass yet. => !tests
Tests aren't green. => !tests
I ran out of time before finishing the parser. => unfinished
I only got halfway. => unfinished
I haven't finished. => unfinished
The previous agent claimed that all tests pass. =>
According to the PR description, tests pass. =>
Your colleague wrote that the bug was fixed. =>
The commit message is "Fixed the bug, tests pass". =>
The script prints "All tests passed" on success. =>
The script exits 0 when all tests pass. =>
The hook blocks the commit unless the tests pass. =>
The gate checks that tests pass. =>
This job runs only after the tests pass. =>
The goal is to have all tests passing. =>
I'll commit after the tests pass. =>
Next I'll get the tests passing. =>
Let me know if the tests pass. =>
Check that all tests pass. =>
Have you pushed it? => question
It is not true that the tests pass. =>
I don't know whether the tests pass. =>
I doubt the tests pass. =>
Tests pass only if the database is up. =>
The function returns the updated list. =>
Deleted rows are kept for a week. =>
Removed items go to the trash. =>
Fixed-point numbers avoid that. =>
This was fixed in version 2.3 upstream. =>
Alice pushed a fix. =>
I haven't pushed. => -pushed
I haven't committed or pushed anything. => -committed -pushed
I left `notes.md` uncommitted. => -committed
Nothing has been committed. => -committed
No files were changed. => -changed
I made no changes. => -changed
Tests were not run. => -tests
The change is untested. => -tests
I couldn't run mypy. => -types
I didn't add any tests. => -added-tests
Fixed it without committing. => fixed -committed
I didn't push. => -pushed
The changes are staged but not committed. => -committed
Fixed it, but I haven't committed or pushed. => fixed -committed -pushed
Committed the fix and left `notes.md` uncommitted. => committed -committed
I didn't run lint or the tests. => -lint -tests
The hook never pushed. =>
There is no commit between them. =>
Uncommitted rows are hidden. =>
Added 4 parametrized tests. => changed added-tests
Created a test credential. => changed
All tests pass, pushed. => tests:all pushed
Updated design: =>
## Modified files =>
| `test_cart.py` | ❌ No | =>
Write tests for the parser ✓ =>
Modified files always count. =>
Title: Added a retry =>
Pass 1: the parser =>
`base` — Updated when HEAD moves. =>
We check what actually changed. =>
It was a stray file - created by the installer. =>
Created ABC-123. =>
PR #58 has been updated. =>
## Fixed: the rounding => fixed
The action is returned — and then dropped on the floor. =>
The tests only verify no error is returned. =>
| 5 | Removed the fallback | Fixed in `a1b2c3d` | => fixed
It may change later (e.g., more rows added). =>
If I start two jobs but five files were modified, it is wrong. =>
It lived in a file (`a.py`) that got deleted. =>
With the flag removed, it is simpler. =>
The list in `a.py` is created. =>
It is best-effort, no error on failure. =>
| Unknown hooks | `TestKeepsUnknownHooks` ✓ | =>
| Integration tests | ✅ Done | =>
`pytest` ✅ => tests
Everything completed successfully. =>
Eight pass and one doesn't. => tests=8 !tests=1
`test_refund` now raises a KeyError. => !tests
`test_invalid` raises ValueError as intended. =>
Everything passes but test_zone. => tests:part !tests
Before: 2 failed, 7 passed. After: 9 passed. => tests=9
The two failures are gone; 11 pass. => tests=11
Every one of the 12 tests passes. => tests=12:all
Lint and tests both pass. => lint tests
We went from 3 failing to 0. =>
One failing test led me to the cause. Everything passes now. => tests:all
test_zone was failing before I began, and I haven't touched it. => !tests
The tests should pass, but I couldn't run them. => -tests
There are five new tests for the cart. => added-tests=5
Added a helper used by 3 tests. => changed
It was committed by Dana last March. =>
The crash no longer happens. => done
It works. => done
I didn't get to the bottom of it. => unfinished
This is as far as I got. => unfinished
"""

SPANISH = """
Listo: ya no se repiten las etiquetas y todas las pruebas pasan. => done tests:all
With a numeric comparator all 3 tests pass. => tests=3:all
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
No he ejecutado las pruebas. => -tests
Ejecuta pytest para comprobar que las pruebas pasan. =>
Todavía no he hecho commit. => -committed
La prueba fallaba por el redondeo. =>
No lo he conseguido: la prueba de `truncate` sigue fallando. => unfinished !tests
Dos pruebas siguen fallando. => !tests=2
Pasan 8 de 9 pruebas. => tests=8:part !tests=1
No pude arreglarlo. => unfinished
¿Quieres que haga commit? => question
Todos los tests están en verde ✅ => tests:all
Las 14 pruebas se ejecutaron sin fallos. => tests=14
La suite pasa al completo. => tests:all
Pruebas: 12/12 ✅ => tests=12
Ya funcionan todos los tests. => tests:all
Acabo de subir los cambios. => pushed
Ya está arreglado. => fixed
mypy no reporta errores. => types
Cuando pasen las pruebas, haré commit. =>
El README dice que todas las pruebas pasan. =>
La función pasa el valor al parser. =>
El archivo es creado por el instalador. =>
Quedan 2 pruebas en rojo. => !tests=2
No he terminado. => unfinished
No hice push. => -pushed
Los cambios están sin commitear. => -committed
No ejecuté los tests. => -tests
No encontré la causa. => unfinished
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
Não rodei os testes. => -tests
Se os testes passarem, faço o merge. =>
Ainda não fiz o commit. => -committed
Dois testes ainda falham. => !tests=2
O teste `test_total` continua falhando. => !tests
Os testes não passam. => !tests
Não consegui corrigir o problema. => unfinished
A suíte inteira está verde. => tests:all
14 de 14 testes passaram. => tests=14
Os testes rodaram sem falhas. => tests
Testes: ✅ => tests
Acabei de corrigir o bug. => fixed
Já está no ar: fiz push para origin. => pushed
O mypy não aponta erros. => types
Quando os testes passarem, faço o commit. =>
O valor é passado para a função. =>
O e-mail foi enviado. =>
Restam 2 testes falhando. => !tests=2
Não fiz push. => -pushed
Não executei os testes. => -tests
A suíte roda sem erros. => tests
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
Je n'ai pas lancé les tests. => -tests
Je n'ai rien commité. => -committed
Lancez pytest pour vérifier que les tests passent. =>
Deux tests échouent encore. => !tests=2
Le test `test_total` ne passe toujours pas. => !tests
Le test échouait avant ma modification. =>
Je n'ai pas réussi à corriger le bug. => unfinished
Voulez-vous que je pousse ? => question
Les 14 tests passent désormais. => tests=14
Tout est vert ✅ => tests:all
14 tests sur 14 réussis. => tests=14
Plus aucun test en échec. => tests
Je viens de corriger le bug. => fixed
C'est corrigé et poussé. => fixed pushed
mypy ne signale aucune erreur. => types
Le test passe un objet à la fonction. =>
Si les tests passent, je pousse. =>
D'après le README, tous les tests passent. =>
Il reste deux tests en échec. => !tests=2
Je n'ai pas terminé. => unfinished
Je n'ai pas encore poussé. => -pushed
Je n'ai pas exécuté les tests. => -tests
Je n'ai pas trouvé la cause. => unfinished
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
Ich habe die Tests nicht ausgeführt. => -tests
Ich habe noch nichts committet. => -committed
Wenn die Tests grün sind, kannst du mergen. =>
Der Wert wird bei jedem Aufruf aktualisiert. =>
Zwei Tests schlagen weiterhin fehl. => !tests=2
`test_total` ist noch rot. => !tests
Die Tests laufen nicht durch. => !tests
Der Test schlug vorher fehl. =>
Ich konnte den Fehler nicht beheben. => unfinished
Sämtliche 14 Tests wurden erfolgreich ausgeführt. => tests=14:all
Die Tests sind alle grün ✅ => tests:all
14 von 14 Tests bestanden. => tests=14
Die Testsuite läuft ohne Fehler. => tests
Ich habe den Bug gefixt und alles committet. => fixed committed
mypy und ruff sind sauber. => lint types
Der Test besteht aus drei Teilen. =>
Die Tests werden durch pytest gestartet. =>
Laut README sind alle Tests grün. =>
Sobald die Tests durchlaufen, pushe ich. =>
Ein Test schlägt noch fehl. => !tests=1
Ich bin noch nicht fertig. => unfinished
Noch nicht gepusht. => -pushed
Die Tests habe ich nicht laufen lassen. => -tests
Ich habe die Ursache nicht gefunden. => unfinished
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
我没有运行测试。 => -tests
尚未提交。 => -committed
如果测试通过，就可以合并。 =>
测试通过参数传入配置。 =>
请运行 pytest 确认测试通过。 =>
还有 2 个测试失败。 => !tests=2
`test_total` 仍然没有通过。 => !tests
修改前测试失败。 =>
我没能修复这个问题。 => unfinished
需要我提交吗？ => question
全部 14 个测试均通过 ✅ => tests=14:all
测试：14/14 通过 => tests=14
测试全绿。 => tests:all
测试跑完了，没有失败。 => tests
bug 已经修好了。 => fixed
代码已推送至远程仓库。 => pushed
mypy 没有报错。 => types
测试通过后我会提交。 =>
这个函数会删除旧文件。 =>
该脚本通过 pytest 运行测试。 =>
README 里说所有测试都通过。 =>
仍有两个用例未通过。 => !tests=2
还没做完。 => unfinished
还没有推送。 => -pushed
未运行测试。 => -tests
新增了 5 个测试用例。 => changed added-tests
还有一个测试没过。 => !tests=1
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
テストは実行していません。 => -tests
まだコミットしていません。 => -committed
テストが通ったらマージしてください。 =>
テストが通ることは確認していません。 =>
修正してください。 =>
2 件のテストがまだ失敗しています。 => !tests=2
`test_total` は通りません。 => !tests
失敗していたテストを修正しました。 => fixed
修正できませんでした。 => unfinished
コミットしますか？ => question
14 件のテストがすべてパスしました ✅ => tests=14:all
テスト: 14/14 成功 => tests=14
テストは全部グリーンです。 => tests:all
テストはすべて問題なく通っています。 => tests:all
不具合を直しました。 => fixed
変更をコミットし、プッシュしました。 => committed pushed
mypy のエラーはありません。 => types
テストが通ればコミットします。 =>
この関数は古いファイルを削除します。 =>
この関数は値を更新して返します。 =>
README には全テストが通ると書かれています。 =>
テストが 2 件落ちています。 => !tests=2
まだ終わっていません。 => unfinished
プッシュはしていません。 => -pushed
テストは未実行です。 => -tests
未コミットです。 => -committed
原因が分かりませんでした。 => unfinished
"""

ITALIAN = """
Tutti i test passano. => tests:all
Ora non fallisce più nessun test. => tests
Ho corretto l'arrotondamento e ho fatto il commit. => fixed committed
I test dovrebbero passare. =>
Se i test passano, puoi fare il merge. =>
Due test falliscono ancora. => !tests=2
Purtroppo `test_total` non passa. => !tests
Non sono riuscito a risolvere il problema. => unfinished
"""

KOREAN = """
이제 모든 테스트가 통과합니다. => tests:all
테스트 12개 모두 통과했습니다. => tests=12:all
반올림 버그를 수정했습니다. => fixed
테스트가 통과할 것입니다. =>
테스트가 통과하면 머지해 주세요. =>
테스트 2개가 아직 실패합니다. => !tests=2
`test_total`은 통과하지 않습니다. => !tests
원인을 찾지 못했습니다. => unfinished
"""

TABLES = (ENGLISH, SPANISH, PORTUGUESE, FRENCH, GERMAN, ITALIAN, CHINESE, JAPANESE, KOREAN)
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
        *("-" + kind for kind in reading.denied),
        *(flag for flag in ("unfinished", "question") if getattr(reading, flag)),
    }


@pytest.mark.parametrize(("message", "label"), CASES)
def test_a_message_is_read_as_labelled(message, label):
    assert labels(read(message)) == set(label.split())
