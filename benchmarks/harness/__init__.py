"""What a family of rows needs. See benchmarks/README.md."""

from harness.case import Array, Case, Data
from harness.data import VARIANTS, friedman_data, linear_data
from harness.row import Peer, Row, Shape, by_hand, glmnet, glum, mlpack, onedal, python, r_package, sklearn
