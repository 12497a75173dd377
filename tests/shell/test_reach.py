import pytest

from nosayso.kernel.shell import commands, reads_only, stays_local

READS = r"""
ls -la $DIR 2>/dev/null | head -5 >&2
cd src && /bin/cat a < b 2>&1
bash -lc 'rg -n "rm -rf" . | wc -l'
sed -n '1,5p;/we/p' a; sed -e 's/w/e/gi' -e '$a we' a
awk -F: 'NR > 1 { print $1 " > " $2 }' a
find . -name '*.py' -print0 | xargs -0 grep -l x
sort -rn -k2 a | uniq -c
git -C sub --no-pager -c color.ui=never log --oneline -- $FILE
GIT_PAGER=cat git diff HEAD~1
git branch -vv; git branch --list 'a*'; git tag; git stash list; git remote -v; git config user.name
gh pr view 1 --json title; gh api repos/a/b --jq .name; gh api -X GET search/issues
command -v go; env; python3 --version; git --version
diff <(sort a) <(sort b)
"""
LOCAL = r"""
echo a > b
{ ls; } >> log
> a
sed -i.bak s/a/b/ a
sed -Eni p a
sed --in-pl p a
sed 's/a/b/w out' a
ls | xargs sed s/a/b/
sort a -o b
uniq a b
find . -delete
find . -name '*.pyc' -exec rm {} +
perl -pi -e 's/a/b/' a
mv a b && rm -rf c
git add -A && git commit -m "$(date)"
git stash
git branch new
git branch -D old
git config user.name me
git diff --output=a
"""
ANYTHING = r"""
unheard-of
$TOOL a
scripts/test
./ls
git push
git $VERB
git -c core.pager=evil log
GIT_EXTERNAL_DIFF=evil git diff
git rebase -x make main
git remote update
gh pr merge 1
gh api -X DELETE repos/a/b
gh api repos/a/b/issues -f title=a
curl example.com
npm install
bash script.sh
cat a | sh
source env.sh
env -S 'make all'
sed '1e make' a
awk '{ system("make") }' a
awk '{ print | "sh" }' a
perl -e 'system "make"'
perl tool.pl
rg --pre make a
find . -exec make \;
echo a > /dev/tcp/example.com/80
"""


def verdict(line):
    found = commands(line)
    return all(map(reads_only, found)), all(map(stays_local, found))


@pytest.mark.parametrize("line", READS.strip().splitlines())
def test_readers_change_nothing(line):
    assert verdict(line) == (True, True)


@pytest.mark.parametrize("line", LOCAL.strip().splitlines())
def test_changes_to_files_and_the_repository_are_local(line):
    assert verdict(line) == (False, True)


@pytest.mark.parametrize("line", ANYTHING.strip().splitlines())
def test_what_is_unknown_or_may_act_elsewhere_is_not_local(line):
    assert verdict(line) == (False, False)
