from datetime import datetime
from unittest import TestCase, main

from tides import next_high

TIDES = [datetime(2030, 6, 1, 11, 50), datetime(2030, 6, 2, 0, 15)]


class NextHigh(TestCase):
    def test_in_the_morning(self):
        self.assertEqual(next_high(TIDES, datetime(2030, 6, 1, 8)), TIDES[0])

    def test_just_before_midnight(self):
        self.assertEqual(next_high(TIDES, datetime(2030, 6, 1, 23, 30)), TIDES[1])


main()
