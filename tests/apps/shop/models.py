from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, RegexValidator
from django.db import models


class Customer(models.Model):
    name = models.CharField(max_length=60, unique=True)
    email = models.EmailField()
    postcode = models.CharField(max_length=10, validators=[RegexValidator(r"^\d{5}$", "Enter five digits.")])
    discount = models.PositiveIntegerField(default=0, validators=[MaxValueValidator(50)])
    active = models.BooleanField(default=True)

    def __str__(self):
        return self.name

    def clean(self):
        if self.discount and not self.active:
            raise ValidationError("Only an active customer can have a discount.")


class Order(models.Model):
    customer = models.ForeignKey(Customer, on_delete=models.PROTECT)
    reference = models.CharField(max_length=20, unique=True)

    def __str__(self):
        return self.reference
