from .assignment import Assignment as Assignment
from .checker import Checker as Checker
from .checker import check as check
from .grades import Grades as Grades
from .grading import grade as grade
from .steps import check_steps as check_steps
from .verdict import Verdict as Verdict
